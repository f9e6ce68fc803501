"""Reports as one HTML file each. Their templates, styles and scripts are in `reports/`."""
