"""Scenes as the inputs and outputs of a batch, under mayapy."""
