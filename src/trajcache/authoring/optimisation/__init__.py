"""Making a flow's cache complete and short, on a fork that is promoted only once it has passed."""
