"""What is found once per skeleton: its limbs, roles, reference pose, soles and unit."""
