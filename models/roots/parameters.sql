-- One row per language, and `default` for all others: how text is cleaned and measured. Changing it measures again.
{{ config(scope='shard', materialized='view') }}

select
    language,
    longest_word,  -- 0: no token is removed
    char_ngram,
    word_ngram,
    splitting  -- see word_signals; with a tokenizer, Chinese is split into its pieces instead
from (
    values
        ('default', 0, 10, 5, 'spaces'),
        ('ar', 25, 10, 5, 'spaces'),
        ('bn', 20, 10, 5, 'spaces'),
        ('ca', 20, 10, 5, 'spaces'),
        ('en', 25, 10, 5, 'spaces'),
        ('es', 25, 10, 5, 'spaces'),
        ('eu', 28, 10, 5, 'spaces'),
        ('fr', 45, 10, 5, 'spaces'),
        ('hi', 25, 10, 5, 'spaces'),
        ('id', 30, 10, 5, 'spaces'),
        ('pt', 19, 10, 5, 'spaces'),
        ('ur', 20, 10, 7, 'spaces'),
        ('vi', 25, 10, 5, 'spaced pairs'),
        ('zh', 0, 3, 5, 'characters, pairs'),
        -- Ours, for other scripts without spaces. A character is far less than a word, so n-grams are longer.
        ('ja', 0, 10, 10, 'characters, pairs'),
        ('yue', 0, 10, 10, 'characters, pairs'),
        ('wuu', 0, 10, 10, 'characters, pairs'),
        ('zh-Hant', 0, 10, 10, 'characters, pairs'),
        ('th', 0, 20, 25, 'characters'),
        ('lo', 0, 20, 25, 'characters'),
        ('km', 0, 20, 25, 'characters'),
        ('my', 0, 20, 25, 'characters'),
        ('bo', 0, 20, 25, 'characters')
) as parameters (language, longest_word, char_ngram, word_ngram, splitting)
