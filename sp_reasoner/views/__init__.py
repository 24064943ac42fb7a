"""Documents, and their rendering as text, HTML, LaTeX, SVG and CSV."""
