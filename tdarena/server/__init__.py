"""A league's own web server: joining, handing in, sparring, and the organiser's rulings.

`serve` is the process that answers requests. The league, the writing of its site, each spar and
the making of replays are its children. So no request can stall a clock, and uploads go on while a
runner is down.
"""
