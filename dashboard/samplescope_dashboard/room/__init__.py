"""A live class: phones that vote and draw trials, and the projector that shows them."""
