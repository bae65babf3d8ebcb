"""Finding which of a rig's controls to key."""
