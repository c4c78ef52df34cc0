"""The web site: a Flask factory, thin blueprints, and the server that runs them."""
