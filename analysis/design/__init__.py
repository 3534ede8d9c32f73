"""The designer's loop: change a rule, see what moved, find the number to print."""
