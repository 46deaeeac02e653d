-- One row per duplicate, by arrival: the first document of its component.
{{ config(step='cluster') }}

select arrival, leader, 0 as band from {{ ref('equals') }} where leader < arrival
union all
select arrival, leader, 0 as band from {{ ref('pairs') }}
