"""The ways to get log Z and expectations."""
