"""What a node says about itself: kernel logs, vendor tools and host checks."""
