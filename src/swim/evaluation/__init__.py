"""How true synthetic essays are: to their profiles, and to real students' writing."""
