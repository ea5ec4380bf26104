"""The parser: its inputs, network and stored form.

Position 0 of every sentence is ROOT. Arc scores are `[batch, dependent, head]`.
"""
