-- One row per document and step that it enters: its text before and after. `after` is null if the step drops it.
{{ config(scope='shard', materialized='view') }}

select null::bigint as doc_id, '' as collection, 0 as step_no, '' as step, 0 as bytes_in, 0 as bytes_out, '' as before,
    '' as after
where false
{% call(chain, number, name, source, prefix, is_last) catalogue.each_step() %}
union all
select
    doc_id, changes.collection, {{ number }}, {{ name }}, bytes_in, bytes_out,
    entering.text, if(bytes_out is null, null, coalesce(changes.text, entering.text))
from {{ ref(prefix ~ 'changes') }} as changes
inner join {{ ref(source) }} as entering using (doc_id)
{% endcall %}
