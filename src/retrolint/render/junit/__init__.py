"""Reports for the test pages of CI servers."""
