-- A list without its nulls: the names of the rules that fired, from a `case` for each.
create macro compact(names) as list_filter(names, lambda name: name is not null);
