import sibling

WHO = sibling.NAME
if __name__ == "__main__":
    print WHO, 3 / 2
