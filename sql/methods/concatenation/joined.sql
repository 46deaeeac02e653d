-- One row per member: the group's text for its first, and null for the others.
{{ config(scope='bucket', key='name') }}

with wholes as (
    select first(doc_id order by place, arrival) as doc_id, string_agg(text, chr(10) order by place, arrival) as text
    from {{ ref('members') }}
    group by name
)

select doc_id, wholes.text from {{ ref('members') }} left join wholes using (doc_id)
