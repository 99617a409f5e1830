"""Finding stored games by what happened in them."""
