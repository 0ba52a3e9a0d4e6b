"""The methods that find an equilibrium. `methods` chooses among them."""
