"""Help with writing a recipe: finding and showing operations, and drafting tools from them."""
