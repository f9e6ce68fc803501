"""Two runs compared: what changed in the requests, and whether the outcome moved beyond noise."""
