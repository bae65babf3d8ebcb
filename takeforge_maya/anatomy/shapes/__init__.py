"""The shapes of a body: from its skin, or else from its proportions."""
