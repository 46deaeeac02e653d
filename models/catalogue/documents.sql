-- One row per document that leaves the last step of its chain.
{{ config(scope='shard', materialized='view') }}

select * from {{ ref('inputs') }} where false
{% call(chain, number, name, source, prefix, is_last) catalogue.each_step() %}
{% if is_last %}
union all
select * from {{ ref(prefix ~ 'output') }}
{% endif %}
{% endcall %}
