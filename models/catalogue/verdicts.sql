-- One row per document read: whether it is kept, or else the step that dropped it.
{{ config(scope='shard') }}

with judged as (
    select doc_id, earlier.reasons || compact([dropped.step]) as reasons
    from {{ sources.reasons_so_far(var('source')) }} as earlier
    left join (select doc_id, step from {{ ref('trail') }} where bytes_out is null) as dropped using (doc_id)
)

select doc_id, len(reasons) = 0 as kept, reasons from judged
