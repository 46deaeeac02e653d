-- A list without its nulls: the names of the rules that fired, from a `case` for each.
create macro compact(names) as list_filter(names, lambda name: name is not null);

-- A rule as data, so that verdicts, reports and `explain` read the same thing. Equality passes.
create macro check_between(rule, measured, lowest, highest) as
struct_pack(rule := rule, value := measured::double, low := lowest::double, high := highest::double);

-- The names of the checks whose value is out of bounds.
create macro failed_rules(checks) as
list_transform(list_filter(checks, lambda one: one.value < one.low or one.value > one.high), lambda one: one.rule);

-- The names of the checks that lack a value or a bound.
create macro rules_not_run(checks) as
list_transform(list_filter(checks, lambda one: one.value is null or coalesce(one.low, one.high) is null),
    lambda one: one.rule);
