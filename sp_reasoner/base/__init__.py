"""What both packages stand on: errors, limits, text, files, jobs and compiling."""
