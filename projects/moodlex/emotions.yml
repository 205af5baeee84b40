# The tags that count as each emotion in the evaluation, and in a guided fit. An emotion's own name always does.
# Model-written. It lists only moods that clearly belong to one emotion.
anger: [angry, aggravated, annoyed, cranky, enraged, frustrated, furious, grumpy, infuriated, irate, irritated, pissed off]
disgust: [disgusted, revolted]
fear: [afraid, anxious, apprehensive, frightened, nervous, scared, terrified, worried]
joy: [happy, amused, cheerful, content, ecstatic, excited, grateful, joyful, jubilant, pleased, proud, thankful]
sadness: [sad, crushed, depressed, devastated, disappointed, gloomy, lonely, melancholy, morose]
surprise: [surprised, amazed, astonished, shocked]
