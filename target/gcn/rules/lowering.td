// Rewrites that only lowering needs.
