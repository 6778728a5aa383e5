"""Output as Markdown tables and SVG charts."""
