"""Check Take. Each function takes its limits already scaled to the character, and gives findings."""
