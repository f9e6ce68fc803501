"""Words, names, numbers and sentences, for any rule to use."""
