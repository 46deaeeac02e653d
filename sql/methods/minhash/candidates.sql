-- One row per signed document that takes part.
{{ config(scope='shard', materialized='view') }}

select * from {{ sources.candidates('signatures') }}
