"""Episodes in the shapes that trainers and assistants expect. Each module imports only its own framework."""
