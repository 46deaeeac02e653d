-- One row per formatted document that holds personal data: how much of each kind, and what is left.
{{ config(scope='shard') }}

{{ sources.redactions('formatted', 'fineweb') }}
