"""Results for people: terminal text, pictures, pages and exports."""
