"""What a store of scanned jobs says about the fleet and its budgets."""
