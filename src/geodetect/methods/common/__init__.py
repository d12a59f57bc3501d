"""What methods share: how they are found and called, and what they return."""
