"""The active test for suspect hosts: a matmul on each rank, then all-reduces in changing pairs."""
