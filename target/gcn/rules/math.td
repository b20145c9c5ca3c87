// Mathematical functions that no instruction computes.
