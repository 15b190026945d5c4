"""A league's own web server: joining, handing in, sparring, and the organiser's rulings.

`serve` is the process that answers requests. The league and each spar are its children, so no
request can stall a clock, and uploads go on while a runner is down. They share the run's folder.
"""
