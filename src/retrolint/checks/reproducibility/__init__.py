"""What stands in the way of running a whole run again."""
