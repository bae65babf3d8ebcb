"""Reading a take: which joints are legs, when a foot is down, where the floor is, how much slides."""
