"""What is found per take: its `Motion`, loop, heading, root path, strides and flights."""
