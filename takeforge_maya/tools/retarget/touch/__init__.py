"""Keeping on the target what touches in the source, with its limbs out of its body and its skin out of the floor."""
