-- One row per document read: it is dropped if nothing is left of it.
{{ config(scope='shard') }}

{{ sources.verdicts_after_cutting('repeated_texts', 'only_repeated_substrings') }}
