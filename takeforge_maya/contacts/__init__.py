"""When and where limbs rest on something, the ground that this shows, and how still they are."""
