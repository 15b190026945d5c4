"""Questions about one bot: is it weaker, since which commit, and with which params is it best?"""
