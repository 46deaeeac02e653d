-- One row per line that goes.
{{ config(scope='bucket', key='hash') }}

with repeated as (
    select
        hash,
        {% if var('rule') == 'first' %}min(arrival::hugeint << 32 | line_no){% else %}null{% endif %} as spared
    from {{ ref('candidates') }}
    {% if var('rule') == 'menu' %}
    inner join {{ ref('pages') }} using (scope)
    group by hash
    having count(distinct doc_id) > greatest({{ var('min_count') }}, {{ var('min_page_share') }} * any_value(pages))
    {% else %}
    group by hash
    having count(*) >= {{ 2 if var('rule') == 'first' else var('min_count') }}
    {% endif %}
)

select doc_id, line_no
from {{ ref('candidates') }}
inner join repeated using (hash)
where (arrival::hugeint << 32 | line_no) is distinct from spared
