"""From the scene to takes and documents."""
