"""Trees as SVG, and pages of them."""
