-- One row per string in an item of a benchmark.
{{ config(scope='corpus') }}

with items as (
    {% for path in var('benchmarks') %}
    {% if not loop.first %}union all{% endif %}
    select {{ path }} as file, row_number() over () as item_no, to_json(item) as content
    {% if path.lower().endswith('.txt') %}
    from (select unnest(split_lines(content)) as line from read_text({{ path }})) as item
    {% else %}
    from {{ path }} as item
    {% endif %}
    {% endfor %}
)

select
    row_number() over (order by file, item_no, leaf.id) as passage_id,
    parse_filename(file) as benchmark,
    item_no,  -- its row in the file, from 1
    leaf.fullkey as field,
    leaf.value ->> '$' as passage
from items
cross join json_tree(content) as leaf
where leaf.type = 'VARCHAR'
