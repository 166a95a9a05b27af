"""One module for each group of comparisons, with a function run(scratch, part)."""
