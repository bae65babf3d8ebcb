"""What can be wrong with a take. Each function takes its limits in the figure's own centimetres, and gives findings."""
