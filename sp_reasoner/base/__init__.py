"""What both packages stand on: errors, limits, text, files, graphs, jobs and compiling."""
